// Lets a profile with several events show any one. The rest of the page knows of one event only, so
// this puts the chosen one in the first's place before they start, and a change loads the page anew.
"use strict";
/* global byId, page, profile, element */

function eventInUrl() {
  const name = new URLSearchParams(location.hash.slice(1)).get("event");
  return (profile.other_events ?? []).findIndex(({sum}) => sum.name === name);
}

function showOtherEvent(position) {
  const paths = profile.other_paths.filter(({event}) => event === position);

  Object.assign(profile, profile.other_events[position], {paths, call_sites: undefined});
  page.title = page.other_events[position].title;
  page.remarks[0] = page.other_events[position].method;
  for (const thread of profile.threads) thread.value = 0;
  for (const {thread, leaves} of paths) {
    for (const [, amount] of leaves) profile.threads[thread].value += amount;
  }
}

function offerEvents(shown) {
  const menu = byId("event");
  const follow = () => eventInUrl() !== shown && location.reload();

  menu.append(...[profile, ...profile.other_events].map(({sum}) => element("option", sum.name)));
  menu.selectedIndex = shown + 1;
  menu.parentElement.hidden = false;
  menu.addEventListener("change", () => {
    const view = new URLSearchParams(location.hash.slice(1));

    if (menu.selectedIndex) view.set("event", menu.value);
    else view.delete("event");
    history.pushState(null, "", `#${view}`);
    follow();
  });
  window.addEventListener("popstate", follow);
  if (shown >= 0) showOtherEvent(shown);
}

if (profile.other_events) offerEvents(eventInUrl());
