package email

import (
	"cmp"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/internal/locale"
)

// Strings are the fixed texts of the default layouts, in one language.
type Strings struct {
	// Open labels the link of a single item: "View details".
	Open string
	// OpenInbox labels the link to [Config.InboxURL]: "See all".
	OpenInbox string
	// Unsubscribe labels the link in the footer: "Unsubscribe from these emails".
	Unsubscribe string
	// Summary is the subject and heading of a digest: "12 new notifications".
	Summary func(total int) string
	// More counts what is left out for one source: "and 3 more".
	More func(n int) string
	// Omitted counts all that a digest leaves out: "30 more did not fit in this email."
	Omitted func(n int) string
}

// builtIn is by language tag, with English under "". A model wrote the translations. The counts
// are worded so that they need no plural.
var builtIn = map[string]struct {
	Open, OpenInbox, Unsubscribe string
	More, Omitted                func(int) string
}{
	"": {
		"View details", "See all", "Unsubscribe from these emails",
		outline.Counted("and # more", ","), outline.Counted("# more did not fit in this email.", ","),
	},
	"ar": {
		"عرض التفاصيل", "عرض الكل", "إلغاء الاشتراك في هذه الرسائل",
		outline.Counted("إشعارات أخرى: #", ","), outline.Counted("إشعارات لم تتسع لها هذه الرسالة: #.", ","),
	},
	"de": {
		"Details ansehen", "Alle anzeigen", "Diese E-Mails abbestellen",
		outline.Counted("und # weitere", "."), outline.Counted("Für # weitere war in dieser E-Mail kein Platz.", "."),
	},
	"es": {
		"Ver detalles", "Ver todo", "Dejar de recibir estos correos",
		outline.Counted("y # más", ""), outline.Counted("No hubo espacio en este correo para # más.", ""),
	},
	"fr": {
		"Voir les détails", "Tout voir", "Se désabonner de ces e-mails",
		outline.Counted("et # de plus", "\u00a0"), outline.Counted("Il en reste # hors de cet e-mail, faute de place.", "\u00a0"),
	},
	"ja": {
		"詳細を見る", "すべて見る", "このメールの配信を停止する",
		outline.Counted("ほか#件", ","), outline.Counted("このメールに収まらなかった通知が#件あります。", ","),
	},
	"pt": {
		"Ver detalhes", "Ver tudo", "Deixar de receber estes e-mails",
		outline.Counted("e mais #", "."), outline.Counted("Não houve espaço neste e-mail para mais #.", "."),
	},
	"zh": {
		"查看详情", "查看全部", "退订此类邮件",
		outline.Counted("还有 # 条", ","), outline.Counted("另有 # 条未能在此邮件中显示。", ","),
	},
	"zh-Hant": {
		"查看詳情", "查看全部", "取消訂閱這類郵件",
		outline.Counted("還有 # 則", ","), outline.Counted("另有 # 則未能在這封郵件中顯示。", ","),
	},
}

// stringsFor returns the host's texts for a language, and Belfry's own for what those leave out.
func (a *Adapter) stringsFor(tag string) (s Strings) {
	if a.config.Strings != nil {
		s = a.config.Strings(tag)
	}
	own := locale.Pick(builtIn, locale.Of(tag, language.English))
	s.Open, s.OpenInbox, s.Unsubscribe = cmp.Or(s.Open, own.Open), cmp.Or(s.OpenInbox, own.OpenInbox), cmp.Or(s.Unsubscribe, own.Unsubscribe)
	if s.Summary == nil {
		s.Summary = outline.Summary(tag)
	}
	if s.More == nil {
		s.More = own.More
	}
	if s.Omitted == nil {
		s.Omitted = own.Omitted
	}
	return s
}
