package httpapi

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/belfry/belfry/web"
)

const (
	consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html"
	// Mail is styled inline, so its preview has a page of its own, where no script runs.
	mailPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src https: data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin"

	scriptType = "text/javascript; charset=utf-8"
	htmlType   = "text/html; charset=utf-8"
)

// assets holds the built files by route. They hold no data, so they need no principal.
var assets = withLanguages(map[string]http.Handler{
	// A page on another origin can load a module only with CORS.
	"/belfry.js":           asset("belfry.js", scriptType, "Access-Control-Allow-Origin", "*"),
	"/devices.js":          asset("devices.js", scriptType, "Access-Control-Allow-Origin", "*"),
	"/push-worker.js":      asset("push-worker.js", scriptType),
	"/defaults.js":         asset("defaults.js", scriptType, "Access-Control-Allow-Origin", "*"),
	"/console/{$}":         asset("console/index.html", htmlType, "Content-Security-Policy", consolePolicy),
	"/console/mail.html":   asset("console/mail.html", htmlType, "Content-Security-Policy", mailPolicy),
	"/console/console.js":  asset("console/console.js", scriptType),
	"/console/console.css": asset("console/console.css", "text/css; charset=utf-8"),
	"/console/icon.svg":    asset("console/icon.svg", "image/svg+xml"),
})

// withLanguages adds a route for each translation of the components' words.
func withLanguages(routes map[string]http.Handler) map[string]http.Handler {
	files, _ := web.Files.ReadDir("dist/languages") // cannot fail: it is embedded, and a test asks for each file
	for _, file := range files {
		name := "languages/" + file.Name()
		routes["/"+name] = asset(name, "application/json", "Access-Control-Allow-Origin", "*")
	}
	return routes
}

// routeAssets serves the web components and the console.
func routeAssets(mux *http.ServeMux) {
	for path, handler := range assets {
		mux.Handle("GET "+path, handler)
	}
	mux.HandleFunc("GET /console", func(w http.ResponseWriter, _ *http.Request) {
		// http.Redirect would make this absolute, and so lose the prefix that the host has stripped.
		w.Header().Set("Location", "console/")
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
}

// acceptsGzip matches an Accept-Encoding that names gzip with a weight above zero.
var acceptsGzip = regexp.MustCompile(`(?i)\bgzip\s*($|,|;\s*q=[0.]*[1-9])`)

// asset serves one built file, with further headers given as names and values.
func asset(name, contentType string, headers ...string) http.HandlerFunc {
	plain := sync.OnceValue(func() assetBody { return tagged(builtFile(name)) })
	packed := sync.OnceValue(func() assetBody { return tagged(gzipped(plain().body)) })
	return func(w http.ResponseWriter, r *http.Request) {
		header, file := w.Header(), plain()
		if acceptsGzip.MatchString(r.Header.Get("Accept-Encoding")) {
			file = packed()
			header.Set("Content-Encoding", "gzip")
		}
		for i := 0; i < len(headers); i += 2 {
			header.Set(headers[i], headers[i+1])
		}
		header.Set("Content-Type", contentType)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache") // the URL has no version, so each use asks with the ETag
		header.Set("ETag", file.etag)
		header.Add("Vary", "Accept-Encoding")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file.body))
	}
}

type assetBody struct {
	body []byte
	etag string
}

func tagged(body []byte) assetBody {
	return assetBody{body: body, etag: fmt.Sprintf(`"%.12x"`, sha256.Sum256(body))}
}

func builtFile(name string) []byte {
	body, err := web.Files.ReadFile("dist/" + name)
	if err != nil {
		panic(err) // the names are constants, and a test asks for each
	}
	return body
}

func gzipped(body []byte) []byte {
	var out bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&out, gzip.BestCompression) // cannot fail, nor can writing to a buffer
	_, _ = zip.Write(body)
	_ = zip.Close()
	return out.Bytes()
}
