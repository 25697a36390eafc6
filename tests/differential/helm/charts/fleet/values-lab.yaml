training: {enabled: false}
spare: {enabled: false}
size: 20Gi
imported: {cpu: 1}
