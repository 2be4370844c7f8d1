"""The keys that we put in a request's meta."""

# The queue's `Entry` that a harvest's request is for.
ENTRY = "entry"
# The URL as the user wrote it.
GIVEN = "given"
# The request is for a URL that the user named, so its redirects may lead to another host.
IS_START = "is_start"
# The request follows a link, so its redirects are held to the harvest's rules for links.
IS_LINK = "is_link"
# The platform of the page that links to it, whose profile also judges its redirects.
PLATFORM = "platform"
# Its URL is the real address of its entry, whose source has been redacted.
IS_REVEALED = "is_revealed"
# An earlier run's `Observation`, whose validators make the request conditional.
CACHED = "cached"
# Its page is taken to be unchanged, so it is checked against the policy but not sent.
IS_SPARED = "is_spared"
# A size limit that replaces those for pages and documents, as for robots.txt and sitemaps.
MAX_SIZE = "max_size"
# A large body may be moved to a temporary file.
MAY_SPOOL = "may_spool"
# The `SpooledBody` that says where it is, if it was.
SPOOLED = "spooled"
# A page in the browser requested it: a script, a style sheet or data.
IS_RESOURCE = "is_resource"
# The Cookie header that the browser would have sent.
SCRIPT_COOKIES = "script_cookies"
# Seconds between requests, from robots.txt.
CRAWL_DELAY = "crawl_delay"
# An earlier try was answered with 429 or 503.
WAS_THROTTLED = "was_throttled"
# The origin whose share of the requests in flight an action's request counts against.
LANE = "lane"
# Its `proxy` comes from the environment, and is chosen again for each hop.
HAS_OUR_PROXY = "has_our_proxy"
# It is part of signing in: the form's page, the form, a redirect after them, or what they load.
IS_SIGN_IN = "is_sign_in"
# It goes without credentials on every hop, is never rendered, and says nothing about the session.
IS_GUEST = "is_guest"
# It asks again for a page that has worked, only to find out whether the session still does.
IS_CHECK = "is_check"
# It was asked to sign in, and is sent again in a newer session.
IS_REPEATED = "is_repeated"
# The number of the sign-in under which its first hop was sent.
SESSION = "session"

# What middlewares worked out for one hop, and must work out again for the next.
PER_HOP = ("handle_httpstatus_list", "download_slot", "retry_times", CRAWL_DELAY, WAS_THROTTLED)
