"""The four commands. Only this package prints, prompts or exits."""
