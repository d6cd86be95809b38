import Testing

@testable import NearbyWeb

@Test(arguments: [
  ("see HTTPS://a.example/x.", ["HTTPS://a.example/x"]),
  ("<http://a>, [b](https://b/(c))!", ["http://a", "https://b/(c)"]),
  ("http://a\"onclick=x http://b\u{202E}c", ["http://a", "http://b"]),
  ("javascript:alert(1) data:text/html,x ftp://a http:// http://. http:/a", []),
])
func onlyWebAddressesBecomeLinks(text: String, links: [String]) {
  let page = String(decoding: Markup(linking: text).bytes, as: UTF8.self)
  let tags = page.split(separator: "<", omittingEmptySubsequences: false).dropFirst().filter {
    !$0.hasPrefix("/a>")
  }
  #expect(tags.map { String($0.split(separator: "\"")[1]) } == links)
}
