// Package browsertest drives the web components and the console in headless
// Chromium, and the components' main paths in Firefox and WebKit too. It is a
// module of its own, so that hosts do not inherit chromedp.
//
// The tests have the build tag "browser". They need chromium, firefox-esr,
// WebKitWebDriver and xvfb-run on PATH, DATABASE_URL, and `npm ci` in the
// directory above, for axe-core and React.
package browsertest
