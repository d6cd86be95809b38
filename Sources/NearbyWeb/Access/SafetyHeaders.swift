/// What browsers are told to keep the pages, the token and the offered files apart from everything else.
enum SafetyHeaders {
  /// On every response. Whatever is not one of our pages gets no origin, and can run and load nothing.
  static let common: [String: String] = [
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    // Under `no-referrer` a browser would hide the origin of the page's own requests, too.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
  ]

  /// The policy of a page that has its style within it, and nothing of anybody's.
  static let noticePolicy: String =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"

  /// The policy of our pages. No offered file has a script's or a style sheet's type, so `self` is ours alone.
  static let pagePolicy: String = [
    "default-src 'none'", "script-src 'self'", "style-src 'self'", "img-src 'self'", "connect-src 'self'",
    "base-uri 'none'", "form-action 'self'", "frame-ancestors 'none'",
  ].joined(separator: "; ")
}
