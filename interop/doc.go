// Package interop proves Belfry with what its users bring: other data layers,
// their own migration tool, JavaScript tools, `go get` and the guide. It is a
// module of its own, so that hosts inherit none of them.
//
// The tests need PostgreSQL, psql, git and Node, after `npm ci` here. Those of
// installing work from the commit HEAD, and not from the working tree.
package interop
