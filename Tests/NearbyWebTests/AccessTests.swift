import NearbySystem
import Testing

@testable import NearbyWeb

@Suite struct GateTests {
  private let access = AccessGuard(address: SocketAddress(host: "10.0.0.2", port: 24817)!)
  private var token: [UInt8] { Array(access.url.split(separator: "/")[2].utf8) }

  @Test func onlyTheWholeTokenAdmits() {
    #expect(access.admit(host: "10.0.0.2:24817", origin: nil, path: [token, [97]]) == .admitted([[97]]))
    for path in [[], [[]], [token.dropLast()], [token + [48]], [[], token], [token.map { $0 ^ 1 }]] {
      #expect(access.admit(host: "10.0.0.2:24817", origin: nil, path: path) == .wrongToken)
    }
    #expect(AccessGuard(address: SocketAddress(host: "10.0.0.2", port: 24817)!).url != access.url)
  }

  @Test(arguments: [nil, "", "files.example:24817", "10.0.0.2", "10.0.0.2:24817, files.example"])
  func anotherHostIsRefused(host: String?) {
    #expect(access.admit(host: host, origin: nil, path: [token]) == .wrongSite)
  }

  @Test(arguments: ["null", "", "http://10.0.0.2", "https://10.0.0.2:24817", "http://10.0.0.2:24817.example"])
  func anotherOriginIsRefused(origin: String) {
    #expect(access.admit(host: "10.0.0.2:24817", origin: origin, path: [token]) == .wrongSite)
  }

  @Test func port80IsLeftOutAsBrowsersDo() {
    let access = AccessGuard(address: SocketAddress(host: "fd00::2", port: 80)!)
    #expect(access.url.hasPrefix("http://[fd00::2]/"))
    #expect(access.admit(host: "[FD00::2]", origin: "http://[fd00::2]", path: []) == .wrongToken)
  }
}

@Suite struct LANAddressTests {
  private func choice(_ links: KeyValuePairs<String, String>, named: [String] = [], routed: [UInt32] = [])
    -> String?
  {
    let flags: [String: NetworkInterface.Flags] = ["lo": .loopback, "office": .pointToPoint]
    let interfaces = links.enumerated().map { index, link in
      NetworkInterface(
        index: UInt32(index), name: link.key, flags: flags[link.key, default: []].union([.up, .running]),
        subnets: [.init(address: SocketAddress(host: link.value, port: 0)!, prefixLength: 24)])
    }
    return LANAddress.choose(from: interfaces, named: named, routed: routed)?.host
  }

  @Test func tunnelsAndContainerBridgesCountOnlyWhenNamed() {
    let virtual: KeyValuePairs = [
      "office": "10.8.0.2", "docker0": "172.17.0.1", "br-0a1b2c3d4e5f": "172.18.0.1", "lo": "127.0.0.1",
    ]
    #expect(choice(virtual, routed: [0]) == "127.0.0.1")
    #expect(choice(virtual, named: ["office"]) == "10.8.0.2")
    #expect(choice(virtual, named: ["eth0"]) == nil)
    #expect(choice(["virbr0": "192.168.122.1", "br-lan": "192.168.1.5"]) == "192.168.1.5")
  }

  @Test func aPrivateAddressComesFirstAndThenTheDefaultRoute() {
    #expect(choice(["eth0": "203.0.113.9", "eth1": "192.168.1.5"], routed: [0]) == "192.168.1.5")
    #expect(choice(["eth0": "10.0.0.5", "wlan0": "192.168.1.5"], routed: [1, 0]) == "192.168.1.5")
    #expect(choice(["lo": "127.0.0.1", "eth0": "fe80::1", "eth1": "169.254.0.7"]) == "169.254.0.7")
    #expect(choice(["eth0": "169.254.0.7", "eth1": "fd00::2"]) == "fd00::2")
  }
}

@Suite struct TextTests {
  private func text(_ markup: Markup) -> String { String(decoding: markup.bytes, as: UTF8.self) }

  @Test func namesStayTextOnAPage() {
    #expect(
      text("<i>\(name: "<a b='c'>\"&\n\u{202E}")</i>")
        == "<i>&#60;a b=&#39;c&#39;&#62;&#34;&#38;\\u{A}\\u{202E}</i>")
    #expect(text("\(name: "<\u{338}")") == "&#60;\u{338}")
    #expect(text(Markup(template: Array("{{a}}-{{b}}".utf8), ["a": "{{b}}", "b": "2"])) == "{{b}}-2")
  }

  @Test func namesStayTextInAHeader() {
    #expect(
      FileHeaders.attachment(named: Array("é\";\r\nX: %.txt".utf8))
        == "attachment; filename=\"_____X: _.txt\"; filename*=UTF-8''%C3%A9%22%3B%0D%0AX%3A%20%25.txt")
  }

  @Test func aVisitorsNameIsOneShortLine() {
    let address = SocketAddress(host: "10.0.0.7", port: 1)!
    #expect(Visitor(named: "  Anna\nB \t", at: address).name == "Anna B")
    #expect(Visitor(named: " \n", at: address).name == "10.0.0.7")
    #expect(Visitor(named: String(repeating: "é", count: 99), at: address).name.utf8.count == 62)
  }
}
