"""What the course holds, delivering it to a student's folder, and serving it."""
