"""The app `services`. tests/servers.py has its name, for the servers that all tests share."""
