"""Occupancy maps for round robots, in metres."""

from estrella.grid.robot.robotmap import RobotMap

__all__ = ["RobotMap"]
