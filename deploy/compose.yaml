# The hub and its broker. docs/hub-install.md has the first steps.
name: pitwatch

x-common: &common
  image: pitwatch-hub
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]

services:
  broker:
    <<: *common
    build: { context: .., dockerfile: deploy/Containerfile }
    command: [/usr/sbin/mosquitto, -c, /etc/pitwatch/mosquitto.conf]
    init: true
    ports: ["8021:8021", "8883:8883"]
    volumes: ["settings:/etc/pitwatch", "queue:/var/lib/pitwatch-broker"]

  hub:
    <<: *common
    # The two are as on one machine: the hub finds the broker on loopback, and `enrol` can signal it.
    network_mode: service:broker
    pid: service:broker
    depends_on: [broker]
    volumes: ["settings:/etc/pitwatch", "records:/var/lib/pitwatch", "queue:/var/lib/pitwatch-broker:ro"]
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - |
          import ssl, urllib.request
          trust = ssl.create_default_context(cafile="ca.pem")
          urllib.request.urlopen("https://127.0.0.1:8021/health", context=trust)
      start_period: 1m

volumes:
  settings:
  records:
  queue:
