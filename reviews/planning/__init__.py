"""What a team asks for, and the round that it would make. Nothing here is stored."""
