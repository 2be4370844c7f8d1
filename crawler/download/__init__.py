"""The download handler, and the middlewares for policy, size and pace. `addon` orders them."""
