"""What happens to a captured page or file until it is staged. These come before any user's."""
