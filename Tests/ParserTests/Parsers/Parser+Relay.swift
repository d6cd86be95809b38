import Nearby
import NearbySystem

@testable import NearbyTransfer

extension Parser {
  /// A member takes them as its sender's, and splices what is whole.
  static let relayMessages: Parser = Parser(name: "relay-messages") {
    let (name, id) = (try PieceName(of: [0, 1, 2]), DeviceID(bytes: Array(1...32))!)
    let contact = RelayContact(id: id, address: SocketAddress(ip: [10, 0, 0, 1], port: 24816)!)
    let fromSender: [RelayMessage] = [
      .step(.init(script: [0, 1, 9, 2], filling: .named(name))), .member(number: 3, contact), .admit(id),
      .fetch(name, from: 3), .fetch(name, from: nil), .piece(name, [0, 1, 2]),
      .step(.init(script: [0, 0, 1], filling: .enclosed([0, 5]))),
    ]
    let others: [RelayMessage] = [.have(name), .missed(member: 3), .used(300), .want(name), .unwant(name)]
    return [fromSender.flatMap(\.framed)] + others.map(\.framed)
  } read: { input in
    var (store, splicer, named) = (PieceStore(), Splicer(), Set<PieceName>())
    try readMessages(from: input) { (message: RelayMessage) in
      var again: RelayMessage?
      try readMessages(from: message.framed) { again = $0 }
      try require(again == message, "a message reads back as it was written")
      guard (try? store.take(message)) != nil else { return }
      if case .step(let step) = message, let name = step.name { named.insert(name) }
      if case .piece(let name, _) = message {
        try require(store[name] == nil || named.contains(name), "only a piece that a step names is kept")
      }
      while let step = store.useStep() { _ = try splicer.splice(step.script, with: step.piece) }
    }
  }

  /// The input is a packed script, for a piece of 2,000 bytes.
  static let relayScript: Parser = Parser(name: "relay-script") {
    let script = (0..<1000).flatMap { _ in [1, 7, 2] as [UInt8] }
    return try [false, true].map { try PiecePacker(compresses: $0).pack(script) }
  } read: { input in
    var splicer = Splicer()
    let count = try splicer.splice(input, with: [UInt8](repeating: 0, count: 2001)).count
    try require(count >= 2000, "all of a piece is used")
  }
}
