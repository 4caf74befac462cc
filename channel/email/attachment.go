package email

import (
	"bytes"
	"cmp"
	"errors"
	"mime"
	"path"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/belfry/belfry/channel/internal/outline"
)

const (
	anyContent = "application/octet-stream"
	// maxFileName is what file systems allow, and fits a line even when each byte is escaped.
	maxFileName = 255
)

// attach adds a file to msg. Its error follows the name of the field.
func attach(msg *gomail.Msg, file Attachment) error {
	name := fileName(file.Name)
	if name == "" {
		return errors.New("has no Name")
	}
	kind, params, err := mime.ParseMediaType(cmp.Or(file.ContentType, mime.TypeByExtension(path.Ext(name)), anyContent))
	if err != nil || !strings.Contains(kind, "/") || len(file.ContentType) > 200 {
		return errors.New(`has a ContentType that is not a media type, such as "application/pdf"`)
	}
	if strings.HasPrefix(kind, "multipart/") || strings.HasPrefix(kind, "message/") {
		kind, params = anyContent, nil // RFC 2045 forbids base64 for these
	}
	// go-mail would write a long name on one line, and put encoded words between quotes.
	msg.AttachReadSeeker(name, bytes.NewReader(file.Data), func(f *gomail.File) {
		f.Header.Set("Content-Type", mime.FormatMediaType(kind, params))
		f.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	})
	return nil
}

// fileName returns name as one short line that names no folder, with its extension kept.
func fileName(name string) string {
	name = strings.NewReplacer("/", "_", `\`, "_", "=?", "=_").Replace(outline.Line(name))
	if len(name) <= maxFileName {
		return name
	}
	extension := path.Ext(name)
	if len(extension) > 20 {
		extension = ""
	}
	return strings.ToValidUTF8(name[:maxFileName-len(extension)], "") + extension
}
