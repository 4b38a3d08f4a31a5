"""Reports over a shop's orders. Hover a squiggle to see what is wrong and how to fix it."""

import os
import sqlite3


def find_orders(db: sqlite3.Connection, customer):
    query = f"SELECT id, total FROM orders WHERE customer = '{customer}'"
    return db.execute(query).fetchall()


def order_totals(db: sqlite3.Connection, order_ids, totals=[]):
    for order_id in order_ids:
        row = db.execute("SELECT total FROM orders WHERE id = ?", (order_id,))
        totals.append(row.fetchone()[0])
    return totals


def average_total(orders):
    if not orders:
        return 0.0
    return sum(total for _, total in orders) / len(orders)


def repeat_customers(customers):
    seen = []
    repeats = set()
    for customer in customers:
        if customer in seen:
            repeats.add(customer)
        seen.append(customer)
    return repeats


def shipping_cost(order, express, insured, fragile):
    if order is not None:
        if order.items:
            if express:
                if insured:
                    if fragile:
                        return order.weight * 4.5
                    return order.weight * 3.5
                return order.weight * 2.5
            return order.weight * 1.5
    return 0.0
