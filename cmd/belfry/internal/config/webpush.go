package config

import (
	"errors"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webpush"
)

// webPushTerms is like fileTerms, for the adapter of this file.
var webPushTerms = strings.NewReplacer(
	"webpush: ", "", "Config.Subject", "subject", "Config.PrivateKey", "the variable of keyEnv", "Config.OldPrivateKeys", "the variable of oldKeysEnv",
)

type webPushSettings struct {
	anyChannel   `yaml:",inline"`
	Subject      string   `yaml:"subject"`
	KeyEnv       variable `yaml:"keyEnv"`
	OldKeysEnv   variable `yaml:"oldKeysEnv"`
	AllowPrivate bool     `yaml:"allowPrivate"`
}

// keyless stands for a channel whose key has not been read. It shows no public key, since a browser would subscribe with it.
type keyless struct{ *webpush.Adapter }

func (keyless) PublicKey() string { return "" }

func (s *webPushSettings) adapter(b *builder) (channel.Adapter, error) {
	key := b.lookup("keyEnv", s.KeyEnv)
	config := webpush.Config{PrivateKey: key, Subject: s.Subject, AllowPrivate: s.AllowPrivate}
	if key == "" { // like standIn
		config.PrivateKey, _ = webpush.GenerateKey()
	}
	if s.OldKeysEnv != "" {
		config.OldPrivateKeys = strings.Fields(b.lookup("oldKeysEnv", s.OldKeysEnv))
	}
	adapter, err := webpush.New(config)
	switch {
	case err != nil:
		return nil, errors.New(webPushTerms.Replace(err.Error()))
	case key == "":
		return keyless{adapter}, nil
	}
	return adapter, nil
}
