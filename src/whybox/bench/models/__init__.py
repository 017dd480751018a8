"""The seven black boxes, and the cases that they are trained for."""
