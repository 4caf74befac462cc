package httpapi_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/httpapi"
	"github.com/belfry/belfry/web"
)

// getAsset asks with no principal, and with headers given as names and values.
func getAsset(path string, headers ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	httpapi.NewHandler(&httpapi.API{}).ServeHTTP(response, request)
	return response
}

func TestAssetsAreAllServed(t *testing.T) {
	t.Parallel()
	err := fs.WalkDir(web.Files, "dist", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := web.Files.ReadFile(name)
		got := getAsset(strings.TrimSuffix(strings.TrimPrefix(name, "dist"), "index.html"))
		if got.Code != http.StatusOK || !bytes.Equal(got.Body.Bytes(), want) {
			t.Errorf("%s: got the status %d and %d bytes, want %d", name, got.Code, got.Body.Len(), len(want))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAssetScriptIsAtMost30KBGzipped(t *testing.T) {
	t.Parallel()
	packed := getAsset("/belfry.js", "Accept-Encoding", "gzip, br").Body
	if t.Logf("belfry.js is %d bytes", packed.Len()); packed.Len() > 30_000 {
		t.Error("that is more than 30,000")
	}
	unzip, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	if plain, err := io.ReadAll(unzip); err != nil || !bytes.Equal(plain, getAsset("/belfry.js").Body.Bytes()) {
		t.Errorf("it does not unpack to the plain file: %v", err)
	}
}

func TestAssetEncodingsHaveTheirOwnETags(t *testing.T) {
	t.Parallel()
	plainTag := getAsset("/belfry.js").Header().Get("ETag")
	for accepted, want := range map[string]string{"gzip": "gzip", "br, GZIP;q=0.5": "gzip", "gzip;q=0.0, br;q=1": "", "identity": ""} {
		header := getAsset("/belfry.js", "Accept-Encoding", accepted).Header()
		if header.Get("Content-Encoding") != want || header.Get("Vary") != "Accept-Encoding" || (header.Get("ETag") == plainTag) != (want == "") {
			t.Errorf("%q: want the encoding %q, got %v", accepted, want, header)
		}
		if again := getAsset("/belfry.js", "Accept-Encoding", accepted, "If-None-Match", header.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%q: with the ETag, the status is %d", accepted, again.Code)
		}
	}
}

func TestAssetPagesHaveStrictPolicies(t *testing.T) {
	t.Parallel()
	for path, banned := range map[string]string{"/console/": "unsafe", "/console/mail.html": "script"} {
		policy := getAsset(path).Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, banned) {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestAssetRedirectKeepsTheMountPrefix(t *testing.T) {
	t.Parallel()
	if got := getAsset("/console").Header().Get("Location"); got != "console/" {
		t.Errorf("the Location is %q, want a relative one", got)
	}
}

func TestMeNamesTheCaller(t *testing.T) {
	t.Parallel()
	if got := getAsset("/v1/me").Code; got != http.StatusUnauthorized {
		t.Errorf("with no principal, the status is %d", got)
	}
	ctx, response := host.WithPrincipal(t.Context(), host.Principal{ActorID: "bob", TenantID: "acme"}), httptest.NewRecorder()
	httpapi.NewHandler(&httpapi.API{}).ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, "/v1/me", nil))
	if got, want := response.Body.String(), `{"userId":"bob","tenantId":"acme"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
