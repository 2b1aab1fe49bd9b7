# Headway behind Caddy, which gets a certificate for HOOKS_HOST. See docs/install.md.
name: headway

services:
  headway:
    image: localhost/headway
    pull_policy: never
    restart: unless-stopped
    # A stop lets an item with `once` finish, which may take a lane's max_runtime. Others end within their grace.
    stop_grace_period: 13h
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The API and the console, for this machine only.
    ports: ["127.0.0.1:8081:8081"]
    tmpfs: [/tmp]
    volumes:
      - data:/var/lib/headway
      # The folder and not the file, so that a reload sees a file that an editor has replaced.
      - ./config:/etc/headway:ro

  caddy:
    image: docker.io/library/caddy:2
    restart: unless-stopped
    environment:
      HOOKS_HOST: ${HOOKS_HOST:?set it to the name that the forge will call}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  certificates:
