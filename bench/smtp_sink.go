package main

import (
	"bufio"
	"context"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
)

const roundTrip = 5 * time.Millisecond

// sink is an SMTP server on loopback that answers as if it were far away.
type sink struct {
	net.Listener
	stop     context.CancelFunc
	sessions sync.WaitGroup
}

// startSink hands each mail that it accepts to an outbox. The caller must close it.
func startSink(ctx context.Context, accepted *outbox) (*sink, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sink{Listener: listener}
	ctx, s.stop = context.WithCancel(ctx)
	s.sessions.Go(func() {
		for conn, err := s.Accept(); err == nil; conn, err = s.Accept() {
			context.AfterFunc(ctx, func() { conn.Close() })
			s.sessions.Go(func() { serveSMTP(ctx, conn, accepted) })
		}
	})
	return s, nil
}

func (s *sink) close() {
	s.Close()
	s.stop()
	s.sessions.Wait()
}

// serveSMTP answers all the commands that have come together after one delay, as a network would.
func serveSMTP(ctx context.Context, conn net.Conn, accepted *outbox) {
	in, replies, address := bufio.NewReaderSize(conn, 64<<10), "220 sink\r\n", ""
	for {
		if in.Buffered() == 0 {
			time.Sleep(roundTrip)
			if _, err := conn.Write([]byte(replies)); err != nil {
				return
			}
			if strings.HasSuffix(replies, goAhead) {
				user, _, _ := strings.Cut(address, "@")
				subject, err := readMail(in)
				if err != nil {
					return
				}
				_ = accepted.Send(ctx, channel.Message{UserID: user, Address: address, Items: []channel.Item{{Title: subject}}}) // it keeps its faults
				replies = "250 accepted\r\n"
				continue
			}
			replies = ""
		}
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "EHLO":
			replies += "250-sink\r\n250-PIPELINING\r\n250-8BITMIME\r\n250 SIZE 10000000\r\n"
		case "DATA":
			replies += goAhead
		case "QUIT":
			replies += "221 bye\r\n"
		case "RCPT":
			address = strings.Trim(strings.TrimPrefix(rest, "TO:"), "<>")
			fallthrough
		default:
			replies += "250 ok\r\n"
		}
	}
}

const goAhead = "354 go ahead\r\n"

// readMail reads up to the final dot.
func readMail(in *bufio.Reader) (subject string, err error) {
	for {
		line, err := in.ReadSlice('\n')
		if err != nil || string(line) == ".\r\n" {
			return subject, err
		}
		if subject == "" {
			if text, ok := strings.CutPrefix(string(line), "Subject:"); ok {
				subject = strings.TrimSpace(text)
			}
		}
	}
}
