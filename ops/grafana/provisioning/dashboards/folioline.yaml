apiVersion: 1
providers:
  - name: Folioline
    folder: Folioline
    type: file
    options:
      path: /etc/grafana/dashboards
