/* Remote calls to the IOP's servers. Each blocks its thread. */
#pragma once

#include "lib/types.h"

/* What the IOP reads or writes must share no cache line with anything else. */
#define SHARED_WITH_IOP ALIGNED(64)

typedef struct {
    u32 packet[16];
    u32 server, server_buffer;
    int finished; /* a semaphore */
} SHARED_WITH_IOP RpcClient;

void rpc_start(void);
/* Tries until the server exists. */
void rpc_bind(RpcClient *client, u32 id);
/* The reply replaces the start of `buffer`. Returns its first word. */
int rpc_call(RpcClient *client, u32 function, void *buffer, int size, int reply_size);
