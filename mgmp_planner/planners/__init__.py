"""Planners share one signature: a Problem goes in, and paths come out until the certifier accepts one."""
