apiVersion: v2
name: pools
version: 1.0.0
