public import NearbyTransfer

extension Transfer {
  /// What is asked for, with all that is known of it.
  @nonexhaustive
  public enum Kind: Sendable {
    /// To take what the sender offers. An incoming message is empty here: see ``Event/text(_:)``.
    case send(Offer)
    /// To take a change under a watch that an earlier transfer began. There may be one for each save.
    case laterPass(Offer)
    /// To trust each other. Only ``Answer/pair`` confirms that.
    case pairing
    /// To read a share, which moves no file. On the sharer, these are the names of all that is shared.
    case reading([FileName])
    /// To fetch these names, or all of a share if there are none. The sharer has yet to make its offer.
    case wanting([FileName], Offer.Intent)
    /// To take what a sharer offers in answer to a fetch.
    case fetch(Offer)
    /// To list or fetch a sender's own earlier copies at a receiver. That needs the consent of a mirror.
    case restoring

    /// The offer, if one has been made. Setting it changes an offer that is there, and adds none.
    public package(set) var offer: Offer? {
      get {
        switch self {
        case .send(let offer), .laterPass(let offer), .fetch(let offer): offer
        case .pairing, .reading, .wanting, .restoring: nil
        }
      }
      set {
        switch (self, newValue) {
        case (.send, let offer?): self = .send(offer)
        case (.laterPass, let offer?): self = .laterPass(offer)
        case (.fetch, let offer?): self = .fetch(offer)
        default: break
        }
      }
    }

    /// The top-level names that are offered, shared or wanted.
    public var names: [FileName] {
      switch self {
      case .reading(let names), .wanting(let names, _): names
      default: offer?.names ?? []
      }
    }

    /// What is to be done with the files. Nil where none are to move.
    public var intent: Offer.Intent? {
      switch self {
      case .wanting(_, let intent): intent
      case .restoring: .mirror
      default: offer?.intent
      }
    }

    var isFetch: Bool {
      switch self {
      case .reading, .wanting, .fetch, .restoring: true
      case .send, .laterPass, .pairing: false
      }
    }
  }

  /// What is proposed, and all that will run. Where the ``kind`` has no offer, this holds only its names and intent.
  public var offer: Offer {
    let kind = kind
    if let offer = kind.offer { return offer }
    var outline = Offer(names: kind.names, byteCount: nil, intent: kind.intent ?? .save)
    outline.id = label
    return outline
  }

  /// Whether it is a ``Kind/pairing``.
  public var isPairing: Bool { if case .pairing = kind { true } else { false } }
  /// Whether it is a ``Kind/reading(_:)`` or a ``Kind/restoring``.
  public var isReadRequest: Bool {
    switch kind {
    case .reading, .restoring: true
    default: false
    }
  }
  /// Whether it is a ``Kind/laterPass(_:)``.
  public var isLaterPass: Bool { if case .laterPass = kind { true } else { false } }

  /// Whether it is a pass that only asks how the copy stands. No handler hears of those.
  var isProbe: Bool { kind.offer?.isProbe == true }

  /// Whether the receiving end began it, by asking a ``Sharer``.
  public var isFetch: Bool { kind.isFetch }
}
