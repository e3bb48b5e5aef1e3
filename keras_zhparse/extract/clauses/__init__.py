"""Facts from arcs: mend the tree, find each clause's subject, then read its other roles."""
