// Package recipes is the code of docs/recipes.md. Each other file, below its
// imports, is one block of that page, and a test keeps the two the same.
package recipes
