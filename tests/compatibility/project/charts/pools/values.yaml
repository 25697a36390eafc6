lifetime: 720h
ami: al2023@v20251209
