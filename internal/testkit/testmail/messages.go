package testmail

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"
)

// Message is an email as Mailpit parsed it. Lines of Text and HTML end in LF.
type Message struct {
	// MessageID has no angle brackets.
	MessageID           string
	From                mail.Address
	To, Bcc             []mail.Address
	Subject, Text, HTML string
	// Username is the login that the message was sent under.
	Username string
	// Size is the length of the whole message on the wire.
	Size        int
	Header      mail.Header
	Attachments []Attachment
}

// Attachment is a file in a [Message].
type Attachment struct {
	FileName, ContentType string
	Size                  int
}

// Messages returns all that has arrived, oldest first.
func (s *Server) Messages(tb testing.TB) []Message {
	tb.Helper()
	return s.Wait(tb, 0)
}

// Wait returns all that has arrived, oldest first, once that is at least n
// messages. It fails the test after half a minute.
func (s *Server) Wait(tb testing.TB, n int) []Message {
	tb.Helper()
	var list struct{ Messages []struct{ ID string } }
	for deadline := time.Now().Add(patience); ; time.Sleep(interval) {
		check(tb, s.call(http.MethodGet, "api/v1/messages?limit=1000000", nil, &list))
		if len(list.Messages) >= n {
			break
		}
		if time.Now().After(deadline) {
			tb.Fatalf("testmail: %d messages after %s, want %d", len(list.Messages), patience, n)
		}
	}
	var messages []Message
	for _, entry := range slices.Backward(list.Messages) {
		var m Message
		check(tb, s.call(http.MethodGet, "api/v1/message/"+entry.ID, nil, &m))
		check(tb, s.call(http.MethodGet, "api/v1/message/"+entry.ID+"/headers", nil, &m.Header))
		m.Text, m.HTML = strings.ReplaceAll(m.Text, "\r\n", "\n"), strings.ReplaceAll(m.HTML, "\r\n", "\n")
		messages = append(messages, m)
	}
	return messages
}

// Refusals are the SMTP codes, from 400 to 599, with which the server answers
// MAIL and RCPT. Zero accepts.
type Refusals struct{ Sender, Recipient int }

// Refuse makes the server answer so from now on. The zero value ends the refusals.
func (s *Server) Refuse(tb testing.TB, refusals Refusals) {
	tb.Helper()
	triggers := map[string]any{}
	for name, code := range map[string]int{"Sender": refusals.Sender, "Recipient": refusals.Recipient} {
		if code != 0 {
			triggers[name] = map[string]int{"ErrorCode": code, "Probability": 100}
		}
	}
	body, err := json.Marshal(triggers)
	check(tb, err)
	check(tb, s.call(http.MethodPut, "api/v1/chaos", body, nil))
}

// client keeps no connection, so it leaves no goroutine for a leak check to find.
var client = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

func (s *Server) call(method, path string, body []byte, result any) error {
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}
