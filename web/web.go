// Package web holds the built web components and operator console.
//
// The sources are in src. `npm ci && npm run build` writes dist, which is
// committed so that Go programs need no Node.
package web

import "embed"

// Files holds belfry.js, devices.js, push-worker.js and the directories languages and console, below "dist/".
//
//go:embed dist
var Files embed.FS
