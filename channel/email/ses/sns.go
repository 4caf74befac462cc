package ses

import (
	"context"
	"crypto"
	"crypto/rsa"
	_ "crypto/sha1" // SNS signs with it unless the topic says otherwise
	_ "crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/belfry/belfry/channel/internal/feedback"
)

// sns proves that a request comes from one of the host's topics.
type sns struct {
	// origins holds, by topic, the only place that is ever asked for anything.
	origins map[string]string
	client  http.Client
	// keys holds an *rsa.PublicKey by URL. Only what SNS has served gets in, so it stays small.
	keys sync.Map
}

var (
	topicARN        = regexp.MustCompile(`^arn:(aws|aws-us-gov|aws-cn):sns:([a-z]{2}(?:-[a-z]+)+-\d+):\d{12}:[\w-]+$`)
	certificatePath = regexp.MustCompile(`^SimpleNotificationService-[0-9A-Za-z]+\.pem$`)
	hashes          = map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}
)

func newSNS(config Config) (_ *sns, ok bool) {
	s := &sns{origins: make(map[string]string), client: http.Client{
		Transport: config.Transport, Timeout: 10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for _, topic := range config.TopicARNs {
		switch parts := topicARN.FindStringSubmatch(topic); {
		case parts == nil:
			return nil, false
		case parts[1] == "aws-cn":
			s.origins[topic] = "https://sns." + parts[2] + ".amazonaws.com.cn/"
		default:
			s.origins[topic] = "https://sns." + parts[2] + ".amazonaws.com/"
		}
	}
	return s, len(s.origins) > 0
}

type envelope struct {
	Type, MessageID, TopicARN, Message, Timestamp, SubscribeURL, Token string
	Subject                                                            *string
	Signature, SignatureVersion, SigningCertURL                        string
}

// signed returns the text that the signature is of.
func (e envelope) signed() string {
	fields := []string{"Message", e.Message, "MessageId", e.MessageID}
	if e.Type != "Notification" {
		fields = append(fields, "SubscribeURL", e.SubscribeURL, "Timestamp", e.Timestamp, "Token", e.Token)
	} else {
		if e.Subject != nil {
			fields = append(fields, "Subject", *e.Subject)
		}
		fields = append(fields, "Timestamp", e.Timestamp)
	}
	return strings.Join(append(fields, "TopicArn", e.TopicARN, "Type", e.Type, ""), "\n")
}

// receive returns what was published. It is empty if the request is about the subscription.
func (s *sns) receive(ctx context.Context, body []byte) (message string, err error) {
	var e envelope
	if json.Unmarshal(body, &e) != nil {
		return "", feedback.ErrMalformed
	}
	if err := s.verify(ctx, e); err != nil {
		return "", err
	}
	switch e.Type {
	case "Notification":
		return e.Message, nil
	case "SubscriptionConfirmation":
		if !strings.HasPrefix(e.SubscribeURL, s.origins[e.TopicARN]) {
			return "", fmt.Errorf("%w: SubscribeURL does not lead to SNS", feedback.ErrUnproven)
		}
		_, err = s.get(ctx, e.SubscribeURL)
	}
	return "", err
}

func (s *sns) verify(ctx context.Context, e envelope) error {
	origin, ours := s.origins[e.TopicARN]
	file, atSNS := strings.CutPrefix(e.SigningCertURL, origin)
	hash, known := hashes[e.SignatureVersion]
	sent, _ := time.Parse(time.RFC3339, e.Timestamp)
	switch {
	case !ours:
		return fmt.Errorf("%w: its topic is not listed, or raw message delivery is on", feedback.ErrUnproven)
	case !feedback.Recent(sent):
		return fmt.Errorf("%w: it is too old", feedback.ErrUnproven)
	case !known || !atSNS || !certificatePath.MatchString(file):
		return feedback.ErrUnproven
	}
	key, err := s.key(ctx, e.SigningCertURL)
	if err != nil {
		return err
	}
	digest := hash.New()
	digest.Write([]byte(e.signed()))
	signature, _ := base64.StdEncoding.DecodeString(e.Signature)
	if rsa.VerifyPKCS1v15(key, hash, digest.Sum(nil), signature) != nil {
		return feedback.ErrUnproven
	}
	return nil
}

// key trusts a certificate for where it comes from, which TLS has proven.
func (s *sns) key(ctx context.Context, address string) (*rsa.PublicKey, error) {
	if key, ok := s.keys.Load(address); ok {
		return key.(*rsa.PublicKey), nil
	}
	text, err := s.get(ctx, address)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			if key, ok := certificate.PublicKey.(*rsa.PublicKey); ok {
				s.keys.Store(address, key)
				return key, nil
			}
		}
	}
	return nil, errors.New("SNS sent no RSA certificate")
}

func (s *sns) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, feedback.ErrMalformed
	}
	response, err := s.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // it quotes the URL, which may hold a token
		return nil, fmt.Errorf("SNS did not answer: %w", failure.Err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(io.LimitReader(response.Body, 64<<10))
	case http.StatusNotFound:
		return nil, feedback.ErrUnproven
	default:
		return nil, fmt.Errorf("SNS answered %d", response.StatusCode)
	}
}
