package email

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/belfry/belfry/channel"
)

// command is a line to send, and the start of the reply code that accepts it.
type command struct {
	step step
	line string
	want int
}

// begin opens a mail transaction, up to where the relay waits for the message.
// A relay that offers PIPELINING gets all three commands in one round trip.
func (c *conn) begin(ctx context.Context, l letter, firstTimeout time.Duration) error {
	parameters, err := c.parameters(l)
	if err != nil {
		c.quit(time.Now().Add(quitTimeout))
		return err
	}
	commands := []command{{stepSender, "MAIL FROM:" + l.from + parameters, 250}, {stepRecipient, "RCPT TO:" + l.to, 25}, {stepData, "DATA", 354}}
	together := 1
	if ok, _ := c.client.Extension("PIPELINING"); ok {
		together = len(commands)
	}
	timeout := firstTimeout
	for i, command := range commands {
		if err := c.do(ctx, command.step, timeout, func() error {
			if i%together == 0 {
				if err := c.write(commands[i : i+together]); err != nil {
					return err
				}
			}
			_, _, err := c.client.Text.ReadResponse(command.want)
			return err
		}); err != nil {
			return err
		}
		timeout = commandTimeout
	}
	return nil
}

func (c *conn) write(commands []command) error {
	for _, command := range commands {
		_, _ = c.client.Text.W.WriteString(command.line + "\r\n") // Flush reports the error
	}
	return c.client.Text.W.Flush()
}

// parameters returns what MAIL says of l, or why the relay cannot take it.
func (c *conn) parameters(l letter) (parameters string, _ error) {
	if ok, offer := c.client.Extension("SIZE"); ok {
		if limit, _ := strconv.Atoi(offer); limit > 0 && len(l.data) > limit {
			return "", channel.TooLarge(fmt.Errorf("the mail has %d bytes, and the relay takes %d", len(l.data), limit))
		}
		parameters = " SIZE=" + strconv.Itoa(len(l.data))
	}
	// A message that asks for SMTPUTF8 without need can bounce at a later hop that lacks it.
	if !l.needsUTF8 {
		return parameters, nil
	}
	if ok, _ := c.client.Extension("SMTPUTF8"); !ok {
		return "", channel.Permanent(errors.New("an address has more than ASCII before its @, and the relay does not offer SMTPUTF8"))
	}
	if ok, _ := c.client.Extension("8BITMIME"); ok {
		parameters += " BODY=8BITMIME"
	}
	return parameters + " SMTPUTF8", nil
}

// finish completes the transaction that begin opened.
func (c *conn) finish(ctx context.Context, l letter) error {
	return c.do(ctx, stepData, dataTimeout, func() error {
		w := c.client.Text.DotWriter()
		if _, err := w.Write(l.data); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
		_, _, err := c.client.Text.ReadResponse(250)
		return err
	})
}
