package httpapi

// unsubscribeWords is the page's text in one language. %s stands for the channel's name.
type unsubscribeWords struct {
	Unsubscribe, Undo string
	// ByState holds a heading and a sentence.
	ByState map[string][2]string
	// SwitchedOff replaces the sentence of "on" for a user who has turned off the whole channel.
	SwitchedOff string
	// LockedBy leads the categories that a tenant has locked on. Here %s stands for the tenant's name.
	LockedBy string
	Settings string
}

// unsubscribeLanguages is by language tag. A model wrote the translations.
var unsubscribeLanguages = map[string]unsubscribeWords{
	"en": {
		"Unsubscribe", "Undo",
		map[string][2]string{
			"ask":     {"Unsubscribe?", "You will no longer hear by %s about:"},
			"off":     {"You are unsubscribed", "You no longer hear by %s about:"},
			"on":      {"You are subscribed again", "You will go on hearing by %s about:"},
			"nothing": {"There is nothing to turn off", "The messages that this link was for are no longer optional, or no longer sent."},
			"failed":  {"That did not work", "Nothing has changed. Please try again in a moment."},
			"invalid": {"This link is not valid", "Check that it was copied whole, or change your notification settings in the application."},
			"locked":  {"This cannot be turned off here"},
		},
		"You have turned off all %s in your notification settings. Once you turn it on there, you will hear about:",
		"An administrator of %s has turned this on for everybody:", "Manage your notification settings",
	},
	"ar": {
		"إلغاء الاشتراك", "تراجع",
		map[string][2]string{
			"ask":     {"هل تريد إلغاء الاشتراك؟", "لن تصلك بعد الآن إشعارات عبر %s بشأن:"},
			"off":     {"تم إلغاء اشتراكك", "لم تعد تصلك إشعارات عبر %s بشأن:"},
			"on":      {"تمت إعادة اشتراكك", "ستظل تصلك إشعارات عبر %s بشأن:"},
			"nothing": {"لا يوجد ما يمكن إيقافه", "الرسائل التي يخصها هذا الرابط لم تعد اختيارية، أو لم تعد تُرسل."},
			"failed":  {"لم تنجح العملية", "لم يتغير شيء. يُرجى المحاولة مرة أخرى بعد قليل."},
			"invalid": {"هذا الرابط غير صالح", "تأكد من نسخه كاملًا، أو غيّر إعدادات الإشعارات في التطبيق."},
			"locked":  {"لا يمكن إيقاف هذا من هنا"},
		},
		"لقد أوقفت %s بالكامل في إعدادات الإشعارات. عند تفعيله هناك ستصلك إشعارات بشأن:",
		"فعّل أحد مسؤولي %s هذا للجميع:", "إدارة إعدادات الإشعارات",
	},
	"de": {
		"Abbestellen", "Rückgängig",
		map[string][2]string{
			"ask":     {"Abbestellen?", "Sie werden dann nicht mehr per %s benachrichtigt über:"},
			"off":     {"Abbestellt", "Sie werden nicht mehr per %s benachrichtigt über:"},
			"on":      {"Wieder abonniert", "Sie werden weiterhin per %s benachrichtigt über:"},
			"nothing": {"Es gibt nichts abzubestellen", "Die Nachrichten, für die dieser Link galt, lassen sich nicht mehr abbestellen oder werden nicht mehr verschickt."},
			"failed":  {"Das hat nicht geklappt", "Es wurde nichts geändert. Bitte versuchen Sie es gleich noch einmal."},
			"invalid": {"Dieser Link ist ungültig", "Prüfen Sie, ob er vollständig kopiert wurde, oder ändern Sie Ihre Benachrichtigungseinstellungen in der Anwendung."},
			"locked":  {"Das lässt sich hier nicht abbestellen"},
		},
		"Sie haben %s in Ihren Benachrichtigungseinstellungen ganz ausgeschaltet. Sobald Sie es dort einschalten, werden Sie benachrichtigt über:",
		"Die Administration von %s hat dies für alle eingeschaltet:", "Benachrichtigungseinstellungen verwalten",
	},
	"es": {
		"Darse de baja", "Deshacer",
		map[string][2]string{
			"ask":     {"¿Quieres darte de baja?", "Dejarás de recibir avisos por %s sobre:"},
			"off":     {"Te has dado de baja", "Ya no recibes avisos por %s sobre:"},
			"on":      {"Te has vuelto a suscribir", "Seguirás recibiendo avisos por %s sobre:"},
			"nothing": {"No hay nada que desactivar", "Los mensajes de este enlace ya no son opcionales o ya no se envían."},
			"failed":  {"No ha funcionado", "No ha cambiado nada. Vuelve a intentarlo en unos instantes."},
			"invalid": {"Este enlace no es válido", "Comprueba que lo has copiado entero o cambia tus ajustes de notificaciones en la aplicación."},
			"locked":  {"Esto no se puede desactivar aquí"},
		},
		"Has desactivado %s por completo en tus ajustes de notificaciones. Cuando lo actives allí, recibirás avisos sobre:",
		"Un administrador de %s lo ha activado para todos:", "Gestionar tus ajustes de notificaciones",
	},
	"fr": {
		"Se désabonner", "Annuler",
		map[string][2]string{
			"ask":     {"Se désabonner\u00a0?", "Vous ne recevrez plus de notifications par %s pour\u00a0:"},
			"off":     {"Désabonnement confirmé", "Vous ne recevez plus de notifications par %s pour\u00a0:"},
			"on":      {"Abonnement rétabli", "Vous continuerez à recevoir des notifications par %s pour\u00a0:"},
			"nothing": {"Il n’y a rien à désactiver", "Les messages concernés par ce lien ne sont plus facultatifs, ou ne sont plus envoyés."},
			"failed":  {"Cela n’a pas fonctionné", "Rien n’a changé. Veuillez réessayer dans un instant."},
			"invalid": {"Ce lien n’est pas valide", "Vérifiez qu’il a été copié en entier, ou modifiez vos paramètres de notification dans l’application."},
			"locked":  {"Impossible de désactiver cela ici"},
		},
		"Vous avez entièrement désactivé %s dans vos paramètres de notification. Une fois ce canal réactivé, vous recevrez des notifications pour\u00a0:",
		"Un administrateur de %s a activé ceci pour tout le monde\u00a0:", "Gérer vos paramètres de notification",
	},
	"ja": {
		"配信を停止する", "元に戻す",
		map[string][2]string{
			"ask":     {"配信を停止しますか？", "次の通知が %s で届かなくなります。"},
			"off":     {"配信を停止しました", "次の通知は %s で届かなくなりました。"},
			"on":      {"配信を再開しました", "次の通知は引き続き %s で届きます。"},
			"nothing": {"停止できる通知はありません", "このリンクの対象の通知は、停止できなくなったか、すでに配信されていません。"},
			"failed":  {"処理できませんでした", "設定は変更されていません。しばらくしてからもう一度お試しください。"},
			"invalid": {"このリンクは無効です", "リンク全体がコピーされているか確認するか、アプリで通知設定を変更してください。"},
			"locked":  {"この通知はここでは停止できません"},
		},
		"通知設定で %s がすべてオフになっています。オンにすると、次の通知が届きます。",
		"%s の管理者が、次の通知を全員に対してオンにしています。", "通知設定を管理する",
	},
	"pt": {
		"Deixar de receber", "Desfazer",
		map[string][2]string{
			"ask":     {"Deixar de receber?", "Você deixará de receber avisos por %s sobre:"},
			"off":     {"Inscrição cancelada", "Você não recebe mais avisos por %s sobre:"},
			"on":      {"Inscrição reativada", "Você continuará recebendo avisos por %s sobre:"},
			"nothing": {"Não há nada para desativar", "As mensagens deste link não são mais opcionais ou não são mais enviadas."},
			"failed":  {"Não foi possível concluir", "Nada foi alterado. Tente novamente em instantes."},
			"invalid": {"Este link não é válido", "Verifique se ele foi copiado por inteiro ou altere suas configurações de notificação no aplicativo."},
			"locked":  {"Não é possível desativar isto aqui"},
		},
		"Você desativou %s por completo nas configurações de notificação. Quando reativar, receberá avisos sobre:",
		"Um administrador de %s ativou isto para todos:", "Gerenciar suas configurações de notificação",
	},
	"zh": {
		"退订", "撤销",
		map[string][2]string{
			"ask":     {"要退订吗？", "您将不再通过 %s 收到以下通知："},
			"off":     {"您已退订", "您不会再通过 %s 收到以下通知："},
			"on":      {"您已重新订阅", "您将继续通过 %s 收到以下通知："},
			"nothing": {"没有可关闭的通知", "此链接对应的消息已无法退订，或已不再发送。"},
			"failed":  {"操作未成功", "设置没有任何更改，请稍后重试。"},
			"invalid": {"此链接无效", "请检查链接是否复制完整，或在应用中更改通知设置。"},
			"locked":  {"无法在此关闭"},
		},
		"您已在通知设置中完全关闭 %s。重新开启后，您将收到以下通知：",
		"%s 的管理员已为所有人开启以下通知：", "管理通知设置",
	},
	"zh-Hant": {
		"取消訂閱", "復原",
		map[string][2]string{
			"ask":     {"要取消訂閱嗎？", "您將不再透過 %s 收到以下通知："},
			"off":     {"您已取消訂閱", "您不會再透過 %s 收到以下通知："},
			"on":      {"您已重新訂閱", "您將繼續透過 %s 收到以下通知："},
			"nothing": {"沒有可關閉的通知", "這個連結對應的訊息已無法取消訂閱，或已不再傳送。"},
			"failed":  {"操作未成功", "設定沒有任何變更，請稍後再試。"},
			"invalid": {"這個連結無效", "請檢查連結是否複製完整，或在應用程式中變更通知設定。"},
			"locked":  {"無法在此關閉"},
		},
		"您已在通知設定中完全關閉 %s。重新開啟後，您將收到以下通知：",
		"%s 的管理員已為所有人開啟以下通知：", "管理通知設定",
	},
}
