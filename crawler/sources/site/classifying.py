"""Decide what a page that has been read, or has failed, is to the harvest."""

from ....formats.errors import ErrorCode
from ...policy.access import Access
from ...policy.links import Mark
from ...policy.reasons import NOT_CONTENT, Skip
from ...policy.scope import Scope
from ...policy.urls import without_signature
from ...policy.views import judge_link, variation_of
from ...state.observations import Observation
from ...state.store import Store
from ..capture import Capture
from .copies import find_copy, settle_copy
from .probes import is_probe
from .rules import LinkRules
from .sifting import Sifter


class Classifier:
    def __init__(
        self, store: Store, access: Access, scope: Scope, rules: LinkRules, sifter: Sifter
    ) -> None:
        self._store, self._access, self._scope = store, access, scope
        self._rules, self._sifter = rules, sifter

    def classify(self, capture: Capture, seen: Observation) -> Observation | None:
        """Fill in why it is no record, and where it leads. Returns another copy of it, if any."""
        entry, url = capture.entry, seen.url or seen.source
        if url not in (seen.source, without_signature(seen.source)) and not seen.absence:
            # A wall may be told in its query where the reader was going.
            seen.destination = url.partition("?")[0] if seen.error else url
        if entry.mark & Mark.GUESS and (seen.error or is_probe(seen.source)):
            seen.left_out = Skip.GUESS
        elif seen.error:
            self._classify_failure(capture, seen)
        elif entry.is_named:
            is_page = seen.type == "html"
            seen.left_out = Skip.LINKS_ONLY if is_page and self._scope.is_follow_only(url) else None
        else:
            seen.left_out = self._reason_to_leave_out(seen, Mark(entry.mark))
            if seen.left_out in NOT_CONTENT and not seen.destination:
                seen.destination = f"a view of {seen.place}"
        if seen.left_out is Skip.VARIANT:
            return find_copy(self._store, seen)
        return settle_copy(self._store, seen) if seen.is_record else None

    def _reason_to_leave_out(self, seen: Observation, mark: Mark) -> Skip | None:
        url = seen.url or seen.source
        if self._scope.is_follow_only(seen.source):
            return Skip.LINKS_ONLY
        if seen.type == "html" and (
            skip := self._scope.judge(url).skip or self._rules.view_of(url)
        ):
            return skip
        return self._sifter.judge_now(seen, mark)

    def _classify_failure(self, capture: Capture, seen: Observation) -> None:
        before = self._store.accepted.get(seen.source) if self._store.is_kept else None
        code = seen.error and seen.error["code"]
        is_sign_in_page = code == ErrorCode.LOGIN_REQUIRED
        if is_sign_in_page and not self._access.is_signed_in(seen.source):
            seen.destination = "a sign-in page"
        elif is_sign_in_page:
            seen.destination = None
        elif code == ErrorCode.CORRUPT and capture.record.size == 0:
            seen.destination = "an empty page"
        if before and before.is_record:
            if not seen.absence:
                capture.links = self._store.texts.links(before.text_id or 0)
        elif capture.entry.is_named:
            return
        elif before and before.left_out and before.digest and not seen.absence:
            # It was no record, and its failure does not make it one.
            seen.left_out = before.left_out
        elif is_sign_in_page and self._is_link_to_sign_in(seen):
            seen.left_out = Skip.TOOL
        elif self._rules.view_of(seen.source) is Skip.LINKS_ONLY:
            seen.left_out = Skip.LINKS_ONLY
        elif seen.type == "html" and seen.url:
            seen.left_out = self._scope.judge(seen.source).skip

    def _is_link_to_sign_in(self, seen: Observation) -> bool:
        """As against a page that is behind one."""
        is_named_so = variation_of(seen.source).suggests is Skip.TOOL
        is_itself = seen.url == seen.source and not self._access.is_signed_in(seen.source)
        is_the_form = self._access.is_sign_in_page(seen.source)
        return is_named_so or is_itself or is_the_form or judge_link(seen.source) is Skip.TOOL
