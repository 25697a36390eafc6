kubernetes-version: "1.25"
