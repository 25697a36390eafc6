apiVersion: v2
name: functions
version: 1.2.3
appVersion: "4.50"
annotations: {owner: platform}
