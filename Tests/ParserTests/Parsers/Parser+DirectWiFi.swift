import NearbySystem

@testable import NearbyRadio

extension Parser {
  static let wifiDetails: Parser = Parser(name: "wifi-details") {
    let address = try DirectAddress(bytes: [2, 0, 0, 0, 0, 1])
    let messages: [WiFiMessage] = [
      .radio(RadioReport(use: .idle, hostable: [.c6], joinable: [.c6, .c36], directAddress: address)),
      .ready(attempt: 1), .network(attempt: 1, try WiFiCredentials(bytes: Array(1...20))),
      .failed(attempt: 1, .busy),
    ]
    return messages.map(\.encoded)
  } read: { input in
    let message = try WiFiMessage(input)
    try require(WiFiMessage(message.encoded) == message, "it reads back what it writes")
    if case .network(_, let credentials) = message {
      try require(
        credentials.name.hasPrefix("nearby-") && credentials.passphrase.count == 32,
        "it names one of our networks")
    }
    var end = Negotiation(RadioReport(use: .keepsNetwork, hostable: [.c6], joinable: [.c6]), isDialer: true)
    for _ in 0..<2 { end.hear(message) }
    switch end.step {
    case .host, .join, .ask: throw Fault(broken: "a network that is to be kept is kept")
    case .wait, .pair, .giveUp: break
    }
  }
}
