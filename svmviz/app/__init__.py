"""The pages and the live view. They know no host: one hands in a transport, executor and clock."""
