"""Taking a lesson: where the student is, and what each step shows."""
