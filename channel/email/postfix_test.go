//go:build postfix

package email_test

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/email/dkim"
	"github.com/belfry/belfry/channel/internal/adaptertest"
)

// postfix is a private Postfix on loopback. It has no SMTP client, so it can
// relay nothing, and it delivers to one folder.
type postfix struct {
	// addr offers SMTPUTF8, and asciiAddr does not.
	dir, addr, asciiAddr string
}

const postfixSettings = `compatibility_level = 3.6
queue_directory = DIR/queue
data_directory = DIR/data
maillog_file_prefixes = DIR
maillog_file = DIR/log
myhostname = relay.test
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.1
mydestination =
alias_maps =
local_recipient_maps =
default_transport = error
relay_transport = error
smtpd_peername_lookup = no
smtpd_relay_restrictions = reject_unauth_destination
smtpd_helo_restrictions = reject_non_fqdn_helo_hostname
message_size_limit = 100000
virtual_mailbox_domains = example.com xn--bcher-kva.example
virtual_mailbox_base = DIR/mail
virtual_mailbox_maps = inline:{ada@example.com=box/, jörg@example.com=box/, bob@xn--bcher-kva.example=box/}
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
`

const postfixServices = `%s inet n - n - - smtpd
%s inet n - n - - smtpd -o smtpd_discard_ehlo_keywords=SMTPUTF8,SIZE
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
virtual unix - n n - - virtual
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
`

func startPostfix(t *testing.T) postfix {
	t.Helper()
	first, second := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	//nolint:usetesting // Postfix's own user cannot enter t.TempDir
	p := postfix{dir: must(os.MkdirTemp("", "postfix")), addr: first.Addr().String(), asciiAddr: second.Addr().String()}
	first.Close()
	second.Close()
	t.Cleanup(func() { os.RemoveAll(p.dir) })

	start := exec.Command("sh", "-ec", `chmod 755 .; mkdir etc queue mail; chown 65534 mail
		printf %s "$1" >etc/main.cf; printf %s "$2" >etc/master.cf; touch -d '1 minute ago' etc/*
		/usr/sbin/postfix -c "$PWD/etc" start || { cat log; exit 1; }`,
		"sh", strings.ReplaceAll(postfixSettings, "DIR", p.dir), fmt.Sprintf(postfixServices, p.addr, p.asciiAddr))
	start.Dir = p.dir
	if out, err := start.CombinedOutput(); err != nil {
		t.Fatalf("start Postfix, which needs root: %v\n%s", err, out)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s", must(os.ReadFile(p.dir+"/log")))
		}
		if out, err := exec.Command("/usr/sbin/postfix", "-c", p.dir+"/etc", "stop").CombinedOutput(); err != nil {
			t.Errorf("stop Postfix: %v\n%s", err, out)
		}
	})
	return p
}

// take waits for one mail, and removes it.
func (p postfix) take(t *testing.T) string {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if files := must(filepath.Glob(p.dir + "/mail/box/new/*")); len(files) > 0 {
			defer os.Remove(files[0])
			return string(must(os.ReadFile(files[0])))
		}
	}
	t.Fatal("no mail arrived")
	return ""
}

func attaching(size int) func(context.Context, channel.Message, *email.Draft) error {
	return func(_ context.Context, _ channel.Message, d *email.Draft) error {
		d.Attachments = []email.Attachment{{Name: "März.pdf", Data: make([]byte, size)}}
		return nil
	}
}

func TestPostfix(t *testing.T) {
	p := startPostfix(t)
	sendTo := func(t *testing.T, address string, config email.Config) error {
		t.Helper()
		m := adaptertest.Single()
		m.Address, config.Security = address, email.NoTLS
		m.UnsubscribeURL += strings.Repeat("x", 1200)
		m.Items[0].Title, m.Items[0].Body = strings.Repeat("Grüße ", 30), "One  \n.\n..two"
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		return newAdapter(t, config).Send(ctx, m)
	}
	deliver := func(t *testing.T, address string, config email.Config) string {
		t.Helper()
		if err := sendTo(t, address, config); err != nil {
			t.Fatal(err)
		}
		return p.take(t)
	}

	t.Run("SMTPUTF8 only where it is needed", func(t *testing.T) {
		adaptertest.Contains(t, deliver(t, "jörg@example.com", email.Config{Addr: p.addr}), "with UTF8SMTP", "<jörg@example.com>")
		adaptertest.Contains(t, deliver(t, "bob@bücher.example", email.Config{Addr: p.addr}), "with ESMTP")
		adaptertest.Contains(t, deliver(t, "bob@bücher.example", email.Config{Addr: p.asciiAddr}), `To: "Ada" <bob@xn--bcher-kva.example>`)
		wantError(t, sendTo(t, "jörg@example.com", email.Config{Addr: p.asciiAddr}), true, "does not offer SMTPUTF8")
	})

	t.Run("too large, whether SIZE is offered or not", func(t *testing.T) {
		for addr, want := range map[string]string{p.addr: "the relay takes 100000", p.asciiAddr: "552 5.3.4"} {
			err := sendTo(t, "ada@example.com", email.Config{Addr: addr, Compose: attaching(100_000)})
			if wantError(t, err, true, want); !channel.IsTooLarge(err) {
				t.Errorf("%v is not marked as too large", err)
			}
		}
	})

	t.Run("refusals", func(t *testing.T) {
		unknown, relaying := sendTo(t, "eve@example.com", email.Config{Addr: p.addr}), sendTo(t, "ada@elsewhere.test", email.Config{Addr: p.addr})
		wantError(t, unknown, true, "SMTP RCPT failed: 550 5.1.1 <[address]>")
		wantError(t, relaying, true, "Relay access denied")
		if !channel.IsGone(unknown) || channel.IsGone(relaying) {
			t.Errorf("only the first is gone: %v; %v", unknown, relaying)
		}
		wantError(t, sendTo(t, "ada@example.com", email.Config{Addr: p.addr, HelloName: "web1"}), false, "Helo command rejected")
	})

	t.Run("dkimpy verifies what was delivered", func(t *testing.T) {
		rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
		edKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		for record, key := range map[string]crypto.Signer{
			"k=rsa; p=" + base64.StdEncoding.EncodeToString(must(x509.MarshalPKIXPublicKey(rsaKey.Public()))): rsaKey,
			"k=ed25519; p=" + base64.StdEncoding.EncodeToString(edKey.Public().(ed25519.PublicKey)):           edKey,
		} {
			text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
			signer := must(dkim.New(dkim.Config{Domain: "example.com", Selector: "mail", Key: text}))
			mail := deliver(t, "ada@example.com", email.Config{Addr: p.addr, Sign: signer.Sign, Compose: attaching(1000)})
			if !verifies(t, mail, record) {
				t.Fatalf("the signature is wrong:\n%s", mail)
			}
			for old, changed := range map[string]string{
				"List-Unsubscribe: <https": "List-Unsubscribe: <http", "=One-Click": "=No", "Return-Path:": "Reply-To:", "AAAAAAAAAAAA": "BAAAAAAAAAAA",
			} {
				if verifies(t, strings.Replace(mail, old, changed, 1), record) {
					t.Errorf("the signature does not cover %q", old)
				}
			}
		}
	})
}

// verifies asks dkimpy, which gets the DNS record from here.
func verifies(t *testing.T, mail, record string) bool {
	t.Helper()
	cmd := exec.Command("/usr/bin/python3", "-c", `import dkim, sys
records = {b"mail._domainkey.example.com.": sys.argv[1].encode()}
print(dkim.verify(sys.stdin.buffer.read(), dnsfunc=lambda name, timeout: records[name]))`, "v=DKIM1; "+record)
	cmd.Stdin = strings.NewReader(mail)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("dkimpy: %v\n%s", err, out)
	}
	return strings.HasSuffix(string(out), "True\n")
}
