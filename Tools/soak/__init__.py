"""Disturbs real transfers at random moments, and checks that no byte is lost or wrong."""
