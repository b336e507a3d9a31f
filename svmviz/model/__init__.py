"""The objective, kernels and trainers: no input, output or drawing."""
