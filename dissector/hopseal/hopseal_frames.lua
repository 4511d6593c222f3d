-- The layout of a frame: its MAC header, its command, and where its body and tag lie.

local import = ...
if type(import) ~= "function" then return end

local bytes, commands = import("bytes"), import("commands")
local byte, floor, has_bit = string.byte, math.floor, bytes.has_bit

local DATA, COMMAND, SHORT, LONG, VERSION_2006, LEVEL_5 = 1, 3, 2, 3, 1, 5
local SHORTEST, LONGEST = 9, 125

local frames = { SHORTEST = SHORTEST, BROADCAST = 0xFFFF }

local function little16(text, offset)
  local low, high = byte(text, offset + 1, offset + 2)
  return low + high * 0x100
end

-- What a frame control says of the header, or false if no Hopseal node would send it.
local function shape_of(control)
  local kind, secured = control % 8, has_bit(control, 0x08)
  local destination_mode = floor(control / 0x400) % 4
  if (kind ~= DATA and kind ~= COMMAND) or not has_bit(control, 0x40)
    or floor(control / 0x1000) % 4 ~= VERSION_2006
    or floor(control / 0x4000) ~= (secured and LONG or SHORT)
    or not (destination_mode == SHORT or (secured and destination_mode == LONG)) then
    return false
  end
  local source_at = destination_mode == SHORT and 7 or 13
  return { is_data = kind == DATA, secured = secured, source_at = source_at,
    header_size = source_at + (secured and 13 or 2) }
end

local SHAPES = import("memo")(shape_of)

-- The header of a frame without its FCS, or nil if no Hopseal node would send such a header.
function frames.parse(text)
  local size = #text
  if size < SHORTEST or size > LONGEST then return nil end
  local control, control_high, sequence, pan, pan_high, to, to_high = byte(text, 1, 7)
  local shape = SHAPES[control + control_high * 0x100]
  if not shape then return nil end
  local source_at, header_size = shape.source_at, shape.header_size
  if size < header_size or (shape.secured and byte(text, source_at + 9) ~= LEVEL_5) then
    return nil
  end
  local frame = {
    bytes = text,
    is_data = shape.is_data,
    sequence = sequence,
    pan = pan + pan_high * 0x100,
    destination = to + to_high * 0x100,
    source = little16(text, source_at),
    header_size = header_size,
    command_id = not shape.is_data and byte(text, header_size + 1) or nil,
    -- The analysis adds these and more. Naming them here spares the table from growing twice.
    number = nil, time = nil, cut = nil, keys = nil, profile = nil, is_ours = nil, body_at = nil,
    tag_size = nil, body = nil,
  }
  if shape.secured then
    frame.secured = true
    frame.long_source = text:sub(source_at + 1, source_at + 8):reverse()
    frame.count = little16(text, source_at + 9) + little16(text, source_at + 11) * 0x10000
  end
  return frame
end

function frames.is_survey(frame)
  return frame.command_id == commands.SURVEY_ID and frame.pan == frames.BROADCAST
    and frame.destination == frames.BROADCAST and not frame.secured
    and #frame.bytes >= frame.header_size + 1 + commands.SURVEY.fields.size
end

-- The frame's command in this profile and the size of its tag, if the frame's length fits them.
function frames.command_of(frame, profile)
  local command = commands.of(profile)[frame.command_id]
  if not command then return nil end
  local tag_size = profile.secured and 4 or command.tag_size
  local spare = #frame.bytes - (frame.header_size + 1 + command.fields.size + tag_size)
  if spare < 0 or spare > command.spare then return nil end
  return command, tag_size
end

function frames.split_survey(frame)
  frame.command, frame.body_at, frame.tag_size = commands.SURVEY, frame.header_size + 1, 0
  frame.body = frame.bytes:sub(frame.body_at + 1)
end

-- Sets `body_at` and `tag_size`, and `body` unless that is encrypted. Or sets `problem`.
function frames.split(frame, profile)
  local body_at, tag_size = frame.header_size, profile.link_tags and 4 or 0
  if frame.secured ~= profile.secured then
    frame.problem = "The security bit does not fit the network's profile"
    return
  elseif not frame.is_data then
    frame.command, tag_size = frames.command_of(frame, profile)
    if not frame.command then
      frame.problem = "No command of this profile has this number and length"
      return
    end
    body_at = body_at + 1
  elseif profile.name == "link" and frame.destination == frames.BROADCAST then
    body_at = body_at + 4
  end
  if #frame.bytes < body_at + tag_size then
    frame.problem = "The frame is too short for its tag"
    return
  end
  if frame.is_data and body_at > frame.header_size then
    frame.count = bytes.big_endian(frame.bytes, frame.header_size, 4)
  end
  frame.body_at, frame.tag_size = body_at, tag_size
  frame.encrypted = frame.secured or (frame.is_data and profile.encrypts)
  if not frame.encrypted then frame.body = frame.bytes:sub(body_at + 1, #frame.bytes - tag_size) end
end

-- The associated data, the ciphertext and the link tag.
function frames.sealed_parts(frame)
  local text = frame.bytes
  local tag_at = #text - frame.tag_size
  local clear = frame.encrypted and frame.body_at or tag_at
  return text:sub(1, clear), text:sub(clear + 1, tag_at), text:sub(tag_at + 1)
end

return frames
