apiVersion: v2
name: gpu
version: 0.1.0
