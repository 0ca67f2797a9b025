"""What the tests share: stand-in servers, projects in temporary folders, and made-up inputs."""
