"""One use case each: load, authorise, call the rules, save. Nothing here knows Discord."""
