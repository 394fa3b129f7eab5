# A room of 4 m by 2.5 m with a shelf across half of it, as ROS's map_server reads it.
image: depot.pgm
resolution: 0.25
origin: [0.0, 0.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
