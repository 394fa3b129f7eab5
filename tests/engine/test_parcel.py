import estrella as es
from estrella.engine.pool import Pool


def test_a_lambda_travels(cluster, processes):
    problem = es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=100)
    for executor in cluster, processes:
        with Pool(executor=executor) as pool:
            assert pool.workers == 2
            assert pool.submit(es.solve, problem).result().cost == 8
