apiVersion: v2
name: spare
version: 0.1.0
