"""From the archive to the departments and to users' actions."""
