// All that a file of cases needs.
#pragma once

#include "conformance/harness/callbacks.hpp"
#include "conformance/harness/case.hpp"
#include "conformance/harness/commands.hpp"
#include "conformance/harness/host.hpp"
#include "conformance/harness/session.hpp"
#include "conformance/harness/verdict.hpp"
