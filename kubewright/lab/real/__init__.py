"""The real tier: other projects' own programs, in the place of the lab's stand-ins and older builds."""
